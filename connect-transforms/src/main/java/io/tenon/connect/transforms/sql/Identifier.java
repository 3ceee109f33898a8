package io.tenon.connect.transforms.sql;

import java.util.Locale;

/** A name as it is written, without its quotes. */
record Identifier(NodeLocation location, String value, boolean quoted) implements Node {
  Identifier toUpperCase() {
    return new Identifier(location, value.toUpperCase(Locale.ROOT), quoted);
  }
}
