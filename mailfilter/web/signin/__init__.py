"""Signing in. django-allauth speaks OpenID Connect and checks second factors; django-axes locks out."""
