package io.tenon.connect.sql.aggregate;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.sql.codec.BinaryInput;
import io.tenon.connect.sql.codec.BinaryOutput;
import io.tenon.connect.sql.codec.ValueCodec;
import io.tenon.connect.sql.eval.BoundExpression;
import io.tenon.connect.sql.eval.EvaluationContext;
import io.tenon.connect.sql.eval.Evaluator;
import io.tenon.connect.sql.tree.NodeLocation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Encodes some values of a row as one entry of a multiset, which sorts by each value in turn. */
final class SortKey {
  /** An entry becomes part of a key in a changelog topic. */
  private static final int MAX_BYTES = 1 << 20;

  private final NodeLocation location;
  private final List<BoundExpression> parts;
  private final List<ValueCodec> codecs;
  private final boolean descending;
  private final BinaryOutput out = new BinaryOutput();

  SortKey(NodeLocation location, List<BoundExpression> parts, boolean descending) {
    this.location = location;
    this.parts = parts;
    this.descending = descending;
    codecs =
        parts.stream()
            .map(part -> ValueCodec.canonical(requireNonNull(part.type().schema())))
            .toList();
  }

  /**
   * Returns an evaluator of the entry, which is null for a row whose part at this index is null.
   */
  Evaluator unlessNull(int part) {
    return context -> encode(context, part);
  }

  byte[] encode(EvaluationContext context) {
    return requireNonNull(encode(context, -1));
  }

  @Nullable Object[] decode(byte[] entry) {
    BinaryInput in = new BinaryInput(descending ? invert(entry.clone()) : entry);
    @Nullable Object[] values = new Object[codecs.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = codecs.get(i).read(in);
    }
    return values;
  }

  /** Returns the last of an entry's values. */
  @Nullable Object last(byte[] entry) {
    return decode(entry)[codecs.size() - 1];
  }

  private byte @Nullable [] encode(EvaluationContext context, int required) {
    out.reset();
    for (int i = 0; i < parts.size(); i++) {
      Object value = parts.get(i).evaluator().evaluate(context);
      if (value == null && i == required) {
        return null;
      }
      codecs.get(i).write(out, value);
    }
    if (out.size() > MAX_BYTES) {
      throw location.badRecord("the value is larger than " + MAX_BYTES + " bytes");
    }
    return descending ? invert(out.toByteArray()) : out.toByteArray();
  }

  private static byte[] invert(byte[] bytes) {
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) ~bytes[i];
    }
    return bytes;
  }
}
