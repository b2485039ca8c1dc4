from mailfilter.gateways.spamd.server import serve_spamd
from mailfilter.management.gateway import GatewayCommand


class Command(GatewayCommand):
    help = "Answers the spamd protocol, for spamc, Exim and Haraka."
    serve = staticmethod(serve_spamd)
