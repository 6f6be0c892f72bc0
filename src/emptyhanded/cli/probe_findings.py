def meet(rows):
    return None


class Meeting: ...
