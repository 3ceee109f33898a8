package io.tenon.connect.core.sink;

import io.tenon.connect.core.table.RowShape;
import io.tenon.connect.core.table.Step;
import org.jspecify.annotations.Nullable;

/** What one record asks of its table. */
final class Change {
  final Target target;
  final Step.Kind kind;
  final RowShape shape;
  final @Nullable Object[] row;

  Change(Target target, Step.Kind kind, RowShape shape, @Nullable Object[] row) {
    this.target = target;
    this.kind = kind;
    this.shape = shape;
    this.row = row;
  }
}
