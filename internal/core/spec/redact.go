package spec

import (
	"html"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Mask stands for a secret, as it does in Ironic's replies.
const Mask = "******"

var (
	urlCredentials = regexp.MustCompile(`(?i)\b((?:https?|ftp|oci)://)[^/\s?#]*@`)
	// Python's HTTP library quotes a path and query with no scheme before them.
	urlQuery = regexp.MustCompile(`(/[^\s?"]*\?)[^\s"]*[^\s"'.,:;)]`)
	// wholeURLQuery matches a text that is one URL, whose query then runs to the end whatever it holds.
	wholeURLQuery = regexp.MustCompile(`^(\w+://[^\s?]*\?)\S+$`)
	// The agent quotes a file name and query with no path before them.
	fileQuery = regexp.MustCompile(`([^\s?]\?)[^\s"]*[^\s"'.,:;)]`)
	// percentEscape matches one escaped byte of a URL.
	percentEscape = regexp.MustCompile(`%[0-9a-fA-F]{2}`)
	// signatureName matches the name of a query parameter that grants access.
	signatureName = regexp.MustCompile(`(?i)(^|[-_])(sig|signature|token)$`)

	// RedfishPath matches the path on a BMC in one of Ironic's errors.
	RedfishPath = regexp.MustCompile(`/redfish/v1[^\s"']*`)
	// IpmitoolLogin matches a command line with a BMC's address and user.
	IpmitoolLogin = regexp.MustCompile(`ipmitool -I [^\n"]*`)
)

// RedactURLs removes credentials and queries, which may be signatures, from every URL in the text. It also removes the
// tags of TagImageURL, so that a URL reads as the user wrote it.
func RedactURLs(text string) string {
	if !strings.ContainsAny(text, "@?#") {
		return text
	}
	text = urlCredentials.ReplaceAllString(withoutImageTags(text), "${1}"+Mask+"@")
	return urlQuery.ReplaceAllString(wholeURLQuery.ReplaceAllString(text, "${1}"+Mask), "${1}"+Mask)
}

// RedactError is RedactURLs for an error of Ironic's or its agent's. It also hides a query that follows a bare file name.
func RedactError(text string) string {
	return fileQuery.ReplaceAllString(RedactURLs(text), "${1}"+Mask)
}

// CarriesCredentials reports whether a URL has a login or a signature, and so grants access to whoever has it.
func CarriesCredentials(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && (parsed.User != nil || slices.ContainsFunc(slices.Collect(maps.Keys(parsed.Query())), signatureName.MatchString))
}

// commonWord matches a value such as "download", "qcow2" or "3600". Hiding it everywhere would garble errors, so it is
// hidden only together with its parameter's name.
var commonWord = regexp.MustCompile(`^(.{0,7}|[a-z]{8,15})$`)

// URLSecrets are the parts of a URL that must not be shown, in each form in which Ironic, its agent or a web server
// may quote them: the login, the query, and each of its parameters and values.
func URLSecrets(address string) []string {
	parsed, err := url.Parse(withoutImageTags(address))
	if err != nil || parsed.Host == "" {
		return nil
	}
	query := parsed.RawQuery
	// The agent names an image by what follows the last slash of its URL, even where that is inside a signature.
	parts := []string{query, query[strings.LastIndex(query, "/")+1:]}
	var signatures []string
	for parameter := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(parameter, "=")
		parts = append(parts, parameter, value)
		if signatureName.MatchString(name) {
			signatures = append(signatures, value)
		}
	}
	parts = append(slices.DeleteFunc(parts, commonWord.MatchString), signatures...)
	if parsed.User != nil {
		_, rest, _ := strings.Cut(address, "://")
		authority := rest[:strings.IndexAny(rest+"/", "/?#")]
		login := authority[:strings.LastIndex(authority, "@")]
		_, password, _ := strings.Cut(login, ":")
		parts = append(parts, login, password)
	}

	var secrets []string
	for _, part := range parts {
		// Ironic shows some parameters masked, and a mask is no secret.
		if part != "" && !strings.Contains(part, Mask) {
			secrets = append(secrets, spellings(part)...)
		}
	}
	slices.Sort(secrets)
	return slices.Compact(secrets)
}

// spellings are a part of a URL as typed, decoded and encoded again, each also as Python and XML quote it.
func spellings(part string) (all []string) {
	decoded := percentEscape.ReplaceAllStringFunc(part, decodeEscape)
	for _, form := range []string{part, decoded, strings.ReplaceAll(decoded, "+", " "), url.QueryEscape(decoded), requoted(part)} {
		all = append(all, form, html.EscapeString(form), pythonQuoting.Replace(form))
	}
	return all
}

// pythonQuoting escapes a text as Python does between single quotes.
var pythonQuoting = strings.NewReplacer(`\`, `\\`, `'`, `\'`)

func decodeEscape(escape string) string {
	decoded, _ := url.PathUnescape(escape) // percentEscape matches only valid ones
	return decoded
}

// requoted is the text as Python's HTTP library sends it: letters, digits and "-._~" are decoded, other escapes are in
// upper case, and characters that a URL may not hold are escaped.
func requoted(part string) string {
	part = percentEscape.ReplaceAllStringFunc(part, func(escape string) string {
		return strings.ReplaceAll(url.QueryEscape(decodeEscape(escape)), "+", "%20")
	})
	var sent strings.Builder
	for _, character := range part {
		if strings.ContainsRune("%!$&'()*+,/:;=?@", character) {
			sent.WriteRune(character)
		} else {
			sent.WriteString(url.QueryEscape(string(character)))
		}
	}
	return sent.String()
}
