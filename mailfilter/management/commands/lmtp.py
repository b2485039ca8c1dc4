from mailfilter.gateways.lmtp import serve_lmtp
from mailfilter.management.gateway import GatewayCommand


class Command(GatewayCommand):
    help = "Takes deliveries by LMTP."
    serve = staticmethod(serve_lmtp)
