"""Static hosts: which rules each can hold, and how it wants them written. One file a host."""

from archiver.export.hosts.apache import Apache
from archiver.export.hosts.cloudflare import Cloudflare
from archiver.export.hosts.github import GitHub
from archiver.export.hosts.host import StaticHost
from archiver.export.hosts.netlify import Netlify
from archiver.export.hosts.nginx import Nginx

HOSTS: dict[str, type[StaticHost]] = {
    "nginx": Nginx,
    "apache": Apache,
    "netlify": Netlify,
    "cloudflare": Cloudflare,
    "github": GitHub,
}
