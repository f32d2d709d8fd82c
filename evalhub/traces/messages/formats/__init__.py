"""One module for each message format. A module defines either function, or both:

`unwrap_messages(value)` reduces a request, response or message of its format to `{role, content}`
messages, or to any value that is closer to them. `read_part(part)` reads one entry of a message's
content. Both return None for a value of another format.
"""
