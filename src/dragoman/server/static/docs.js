// With no validator, Swagger UI asks nothing of any other server.
SwaggerUIBundle({ url: new URL("spec", location).href, dom_id: "#docs", validatorUrl: null, tryItOutEnabled: true });
