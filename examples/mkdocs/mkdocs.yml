site_name: Kubernetes, by watching it
# Instant navigation works only if this is the site's real address.
site_url: !ENV [SITE_URL, "http://127.0.0.1:8000/"]

theme:
  name: material
  # The theme would fetch its fonts from a third party.
  font: false
  features:
    - navigation.instant

extra_javascript:
  - setpoint/setpoint.js
