"""Serves Neutron's API on a loopback port. Debian's python3-neutron brings no web server."""

import gc
import os
import sys
from wsgiref import simple_server

port = int(sys.argv.pop(1))
os.environ.update(OS_NEUTRON_CONFIG_DIR=".", OS_NEUTRON_CONFIG_FILES="neutron.conf")

# By default Python collects garbage far more often than Neutron needs.
gc.set_threshold(100000, 20, 100)

from neutron.wsgi.api import application

gc.freeze()
simple_server.WSGIServer.request_queue_size = 128
simple_server.make_server("127.0.0.1", port, application).serve_forever()
