package io.tenon.connect.it.stress;

import java.util.Locale;

/** The delivery guarantee that a campaign's connectors are configured for. */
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
