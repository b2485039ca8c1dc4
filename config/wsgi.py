"""The WSGI application, for `serve` or any other server."""

from django.core.wsgi import get_wsgi_application

application = get_wsgi_application()
