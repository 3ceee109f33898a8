package io.tenon.connect.transforms.sql;

import io.tenon.connect.core.value.Temporals;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** The types that names are bound to. */
final class Scope {
  final DataType key;

  /** Null where only the key may be read. */
  final @Nullable DataType row;

  /** How a number with no schema is read as a time. */
  final Temporals epochUnits;

  /** For each EXPLODE bound so far, what readies it for a record and counts its elements. */
  final List<ToIntFunction<EvaluationContext>> explosions = new ArrayList<>();

  Scope(DataType key, @Nullable DataType row, Temporals epochUnits) {
    this.key = key;
    this.row = row;
    this.epochUnits = epochUnits;
  }

  /** Knows no types, and so finds just the mistakes that hold for any record. */
  static Scope open() {
    return new Scope(DataType.ANY, DataType.ANY, ParameterType.MILLISECONDS);
  }
}
