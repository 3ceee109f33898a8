package io.tenon.connect.sql.function;

/** What a function's result depends on, beside its arguments. */
public enum Determinism {
  DETERMINISTIC,
  /** The result depends on the record's metadata, such as its headers. */
  READS_RECORD,
  /** A call with no argument reads the clock. Any other call is deterministic. */
  READS_CLOCK_WITHOUT_ARGUMENTS;

  /** Returns whether a call with this many arguments always gives the same result for them. */
  public boolean isDeterministic(int argumentCount) {
    return switch (this) {
      case DETERMINISTIC -> true;
      case READS_RECORD -> false;
      case READS_CLOCK_WITHOUT_ARGUMENTS -> argumentCount > 0;
    };
  }
}
