package io.tenon.connect.sql.tree;

import java.util.Locale;

/** A name as it is written, without its quotes. */
public record Identifier(NodeLocation location, String value, boolean quoted) implements Node {
  public Identifier toUpperCase() {
    return new Identifier(location, value.toUpperCase(Locale.ROOT), quoted);
  }
}
