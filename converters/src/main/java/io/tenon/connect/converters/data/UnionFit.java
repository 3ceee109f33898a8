package io.tenon.connect.converters.data;

import static java.util.Comparator.comparing;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Coercion;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Puts a plain value in a union: in the branch of its own name, else of its own kind, else in the
 * first that takes it whole.
 */
final class UnionFit implements Coercion {
  private final @Nullable Schema source;
  private final Schema union;
  private final List<Branch> branches;

  private record Branch(Field field, Kind kind, Coercion coercion) {}

  UnionFit(
      @Nullable Schema source,
      Schema union,
      BiFunction<@Nullable Schema, Schema, Coercion> planner) {
    this.source = source;
    this.union = union;
    branches =
        union.fields().stream()
            .map(f -> new Branch(f, Kind.of(f.schema()), planner.apply(source, f.schema())))
            .toList();
  }

  @Override
  public Object apply(Object value) {
    Schema schema = value instanceof Struct struct ? struct.schema() : source;
    String name = schema == null ? null : schema.name();
    Kind kind = schema == null ? Kind.ofValue(value) : Kind.of(schema);
    for (Branch branch : branches) {
      if (name != null && branch.kind == kind && name.equals(branch.field.schema().name())) {
        return new Struct(union).put(branch.field, branch.coercion.apply(value));
      }
    }
    BadRecordException first = null;
    for (Branch branch :
        branches.stream().sorted(comparing(b -> distance(kind, b.kind))).toList()) {
      try {
        return new Struct(union).put(branch.field, branch.coercion.apply(value));
      } catch (BadRecordException e) {
        first = first == null ? e : first;
      }
    }
    throw new BadRecordException(
        "no branch of the union takes the value"
            + (first == null ? "" : "; the nearest says " + first.getMessage()));
  }

  /** Text takes anything and a boolean takes 1, so they come last for a value of another kind. */
  private static int distance(@Nullable Kind value, Kind branch) {
    if (branch == value) {
      return 0;
    }
    return branch == Kind.STRING || branch == Kind.BOOLEAN ? 2 : 1;
  }
}
