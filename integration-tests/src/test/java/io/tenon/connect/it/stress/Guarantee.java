package io.tenon.connect.it.stress;

import java.util.Locale;

/** What a round's connectors promise. */
enum Guarantee {
  AT_LEAST_ONCE,
  EXACTLY_ONCE;

  boolean isExact() {
    return this == EXACTLY_ONCE;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
