SwaggerUIBundle({ url: "{% url 'api:schema' %}", dom_id: "#docs", deepLinking: true, validatorUrl: null });
