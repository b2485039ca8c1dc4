"""The REST API. Each subject's file holds its serializers and views, and `urls` lists the routes."""
