from sitegen.publish import publishing


def publish(files, out):
    with publishing(out) as draft:
        return draft.write(files)
