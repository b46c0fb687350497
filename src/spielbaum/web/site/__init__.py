"""A site that needs no server: the page, and the API in Pyodide, in a worker of the browser."""
