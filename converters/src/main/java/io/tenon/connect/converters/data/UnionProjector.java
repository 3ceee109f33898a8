package io.tenon.connect.converters.data;

import static java.util.Comparator.comparing;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.Json;
import io.tenon.connect.core.value.Rows;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Puts a value into a union. It uses the branch with the value's schema name if there is one, and
 * otherwise the most similar branch that accepts the value.
 */
final class UnionProjector implements Coercion {
  /**
   * The branches that are tried last for a value of another type, in order. They may lose a
   * number's precision, or accept almost any value.
   */
  private static final List<ConnectType> LAST_RESORTS =
      List.of(ConnectType.FLOAT64, ConnectType.FLOAT32, ConnectType.STRING, ConnectType.BOOLEAN);

  private final @Nullable Schema source;
  private final Schema union;
  private final List<Branch> branches;

  private record Branch(Field field, ConnectType kind, Coercion coercion) {}

  UnionProjector(
      @Nullable Schema source,
      Schema union,
      BiFunction<@Nullable Schema, Schema, Coercion> planner) {
    this.source = source;
    this.union = union;
    branches =
        union.fields().stream()
            .map(
                f ->
                    new Branch(
                        f, ConnectType.javaTypeOf(f.schema()), planner.apply(source, f.schema())))
            .toList();
  }

  @Override
  public Object apply(Object value) {
    BadRecordException first = null;
    for (Branch branch : candidates(value)) {
      try {
        Object projected = branch.coercion.apply(value);
        if (!(projected instanceof String text) || Unions.allows(branch.field.schema(), text)) {
          return new Struct(union).put(branch.field, projected);
        }
      } catch (BadRecordException e) {
        first = first == null ? e : first;
      }
    }
    throw new BadRecordException(
        "no branch of the union takes the value"
            + (first == null ? "" : "; the nearest says " + first.getMessage()));
  }

  private List<Branch> candidates(Object value) {
    Schema schema = value instanceof Struct struct ? struct.schema() : source;
    String name = schema == null ? null : schema.name();
    ConnectType kind = schema == null ? ConnectType.ofValue(value) : ConnectType.javaTypeOf(schema);
    for (Branch branch : branches) {
      if (name != null && branch.kind == kind && name.equals(branch.field.schema().name())) {
        return List.of(branch);
      }
    }
    if (!Rows.isRow(value)) {
      return branches.stream()
          .sorted(comparing(b -> b.kind == kind ? -2 : LAST_RESORTS.indexOf(b.kind)))
          .toList();
    }
    Map<String, @Nullable Object> members = membersOf(value);
    // Trying several branches at each level of a nested value would take exponential time.
    boolean nested = members.values().stream().anyMatch(Json::isNested);
    return branches.stream()
        .sorted(comparing(branch -> distance(members.keySet(), branch)))
        .limit(nested ? 1 : branches.size())
        .toList();
  }

  /**
   * Ranks a branch for a row. A record that matches the row's fields comes first, then a map, and
   * then the other records by the number of names that differ.
   */
  private static long distance(Set<String> names, Branch branch) {
    if (branch.kind != ConnectType.STRUCT) {
      return branch.kind == ConnectType.MAP ? 1 : Long.MAX_VALUE;
    }
    List<Field> fields = branch.field.schema().fields();
    long known = fields.stream().filter(field -> names.contains(field.name())).count();
    long missing =
        fields.stream()
            .filter(
                field ->
                    !names.contains(field.name())
                        && !field.schema().isOptional()
                        && field.schema().defaultValue() == null)
            .count();
    return 2 * (Math.abs(names.size() - known) + missing);
  }

  private static Map<String, @Nullable Object> membersOf(Object row) {
    Map<String, @Nullable Object> members = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    if (row instanceof Struct struct) {
      struct.schema().fields().forEach(field -> members.put(field.name(), struct.get(field)));
    } else {
      ((Map<?, ?>) row).forEach((name, member) -> members.put(String.valueOf(name), member));
    }
    return members;
  }
}
