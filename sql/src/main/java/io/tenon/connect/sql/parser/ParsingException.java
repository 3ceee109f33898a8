package io.tenon.connect.sql.parser;

import io.tenon.connect.sql.tree.NodeLocation;

/** The text is not valid syntax, or exceeds a limit of the parser. */
public final class ParsingException extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;

  ParsingException(String message) {
    super(message);
  }

  ParsingException(NodeLocation location, String problem) {
    this(location + ": " + problem);
  }
}
