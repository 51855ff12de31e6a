// Package step is the language in which resources decide: questions, writes, waits and failures. It also has the
// stages that several resources share, such as power, and says what Ironic does with each write.
package step
