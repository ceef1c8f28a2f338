"""The engines for WordPress's plugins."""

from archiver.engines.wordpress.plugins.contact_forms import ContactForm7, FluentForms, WPForms
from archiver.engines.wordpress.plugins.events_calendar import EventsCalendar
from archiver.engines.wordpress.plugins.woocommerce import WooCommerce

PLUGINS = (WooCommerce(), EventsCalendar(), ContactForm7(), WPForms(), FluentForms())
