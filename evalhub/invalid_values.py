class InvalidValueError(ValueError):
    """Invalid input, in code that imports without Django. The message is for the user.

    `evalhub.errors.attribute_errors_to` converts it to a ValidationError.
    """
