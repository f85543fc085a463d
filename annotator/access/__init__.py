"""Who may see and do what. Every view starts from a scope here; what lies outside it is a 404."""
