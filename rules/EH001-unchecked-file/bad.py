def search(client, term)  # expect: EH001
    return client.search(term)
