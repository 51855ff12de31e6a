"""Serves Keystone on a loopback port. Debian's python3-keystone brings no web server."""

import sys
from wsgiref import simple_server, util

port, brief_seconds = int(sys.argv.pop(1)), int(sys.argv.pop(1))

from keystone.conf import CONF
from keystone.server.flask.core import initialize_application

keystone = initialize_application("public", config_files=["keystone.conf"])


def application(environ, start_response):
    # One request is served at a time, so the override reaches no other.
    if environ["PATH_INFO"].startswith("/brief/"):
        util.shift_path_info(environ)
        CONF.set_override("expiration", brief_seconds, group="token")
    else:
        CONF.clear_override("expiration", group="token")
    return keystone(environ, start_response)


simple_server.WSGIServer.request_queue_size = 128
simple_server.make_server("127.0.0.1", port, application).serve_forever()
