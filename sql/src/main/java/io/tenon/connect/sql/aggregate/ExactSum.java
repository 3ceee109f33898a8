package io.tenon.connect.sql.aggregate;

/** A sum that loses nothing, so a retraction undoes its addition exactly. */
interface ExactSum extends Accumulator {
  /** The sum as a DOUBLE, which it fits even if it does not fit its own type. */
  double doubleValue();
}
