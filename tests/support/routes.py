"""Every route of the site, so that a test of them all takes in a new one by itself."""

from itertools import product

from django.urls import URLResolver, get_resolver, reverse


def named_routes(resolver=None):
    for entry in (resolver or get_resolver()).url_patterns:
        if isinstance(entry, URLResolver):
            yield from named_routes(entry)
        else:
            yield entry.name, list(entry.pattern.converters)


def every_address(values):
    """(route name, path) for each route and each mix of `values`, which must name every parameter."""
    for name, parameters in named_routes():
        for chosen in product(*(values[parameter] for parameter in parameters)):
            yield name, reverse(name, kwargs=dict(zip(parameters, chosen, strict=True)))
