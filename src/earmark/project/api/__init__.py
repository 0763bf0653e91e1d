"""`Project`'s methods, a module for each job. They only delegate."""
