from evalhub_terraform.plugin.server import serve_provider
from evalhub_terraform.provider import Provider

serve_provider(Provider())
