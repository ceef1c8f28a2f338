"""Plugins for contact forms. A switched-off form needs none of their scripts, which would ask the server."""

from archiver.engines.wordpress.plugins.plugin import Plugin
from archiver.regexes import regex


class ContactForm7(Plugin):
    """The engine for Contact Form 7, with the captchas that it loads on every page."""

    name = "contact-form-7"
    title = "Contact Form 7"
    hints = ("/contact-form-7/",)
    evidence = regex(r"<(?:link|script)\b[^<>]*/plugins/contact-form-7/")
    server_scripts = regex(
        r"""/plugins/contact-form-7/|\bid=["']?(?:google-recaptcha|cloudflare-turnstile)-js["'\s>]"""
    )


class WPForms(Plugin):
    """The engine for WPForms, free or paid, with its add-ons."""

    name = "wpforms"
    title = "WPForms"
    hints = ("/plugins/wpforms",)
    evidence = regex(r"<script\b[^<>]*/plugins/wpforms(?:-lite)?/")
    server_scripts = regex(r"/plugins/wpforms[\w-]*/")


class FluentForms(Plugin):
    """The engine for Fluent Forms."""

    name = "fluent-forms"
    title = "Fluent Forms"
    hints = ("/plugins/fluentform/",)
    evidence = regex(r"<script\b[^<>]*/plugins/fluentform/")
    # Its other scripts, such as the date picker, are called by code in the page.
    server_scripts = regex(r"/plugins/fluentform/assets/js/form-submission\.")
