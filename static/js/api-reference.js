/** Shows the OpenAPI document. */

import { csrfToken } from "./http.js";

const holder = document.getElementById("api-reference");
window.SwaggerUIBundle({
  url: holder.dataset.schema,
  domNode: holder,
  validatorUrl: null,
  defaultModelsExpandDepth: 0,
  requestInterceptor: (request) => ({ ...request, headers: { ...request.headers, "X-CSRFToken": csrfToken() } }),
});
