package io.tenon.connect.converters.data;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.record.SchemaPlans;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.Json;
import io.tenon.connect.core.value.MySqlIntegers;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.core.value.ScalarTypes;
import io.tenon.connect.core.value.TypeMismatch;
import io.tenon.connect.core.value.UnionValues;
import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Converts values of any schema, or schemaless values, to a fixed target schema. Each Struct is
 * planned when it is first met, so either schema may refer to itself. Not thread-safe.
 */
public final class SchemaProjector {
  private final Rules rules;
  private final DepthLimit nesting = new DepthLimit("the value");
  private final IdentityHashMap<Schema, Coercion> structs = new IdentityHashMap<>();
  private final Schema target;
  private final Coercion schemaless;
  private final SchemaPlans<Coercion> bySource;
  private final SchemaPlans<Boolean> sameLayout;

  /**
   * The rules of a projection.
   *
   * @param normalizer converts a field's name to its spelling in a message
   * @param nulls whether a null is replaced by the default in the source's schema
   */
  public record Rules(
      ScalarTypes scalars,
      boolean refusesUnknown,
      UnaryOperator<String> normalizer,
      NullHandling nulls) {}

  public SchemaProjector(Schema target, Rules rules) {
    this.rules = rules;
    this.target = target;
    schemaless = plan(null, target, rules.scalars);
    sameLayout = new SchemaPlans<>(source -> hasSameLayout(source, target, 0));
    bySource =
        new SchemaPlans<>(
            source -> source.equals(target) ? value -> value : plan(source, target, rules.scalars));
  }

  public Schema target() {
    return target;
  }

  /** Gives null only for a union with no branch set. */
  public @Nullable Object apply(@Nullable Schema source, Object value) {
    nesting.reset();
    return member(source == null ? schemaless : bySource.get(source), target, value);
  }

  /**
   * Like {@link #apply}, for a writer that reads fields by position. A Struct that already has the
   * target's layout is returned without copying, and keeps its own schema.
   */
  public @Nullable Object forWriting(@Nullable Schema source, Object value) {
    return source != null && sameLayout.get(source) ? value : apply(source, value);
  }

  private static boolean hasSameLayout(Schema source, Schema into, int depth) {
    if (depth > Json.MAX_DEPTH
        || source.type() != into.type()
        || source.defaultValue() != null
        || Unions.isUnion(source)
        || Unions.isUnion(into)) {
      return false;
    }
    return switch (into.type()) {
      case ARRAY -> hasSameLayout(source.valueSchema(), into.valueSchema(), depth + 1);
      case MAP ->
          hasSameLayout(source.keySchema(), into.keySchema(), depth + 1)
              && hasSameLayout(source.valueSchema(), into.valueSchema(), depth + 1);
      case STRUCT ->
          StructFields.names(source).equals(StructFields.names(into))
              && source.fields().stream()
                  .allMatch(
                      field ->
                          hasSameLayout(
                              field.schema(),
                              into.fields().get(field.index()).schema(),
                              depth + 1));
      default -> isSameScalar(source, into);
    };
  }

  private Coercion plan(@Nullable Schema source, Schema into, ScalarTypes scalars) {
    if (source != null && Unions.isUnion(source)) {
      Coercion[] branches =
          source.fields().stream()
              .map(field -> plan(field.schema(), into, scalars))
              .toArray(Coercion[]::new);
      return value -> {
        Field branch = requireNonNull(UnionValues.branchOf((Struct) value));
        return branches[branch.index()].apply(((Struct) value).get(branch));
      };
    }
    return switch (into.type()) {
      case ARRAY -> array(source, into, scalars);
      case MAP -> map(source, into, scalars);
      case STRUCT ->
          Unions.isUnion(into)
              ? new UnionProjector(source, into, (from, to) -> plan(from, to, scalars))
              : struct(into);
      default -> isSameScalar(source, into) ? value -> value : scalars.of(into).from(source);
    };
  }

  /** Two decimals never count as the same type, because their scale and precision may differ. */
  private static boolean isSameScalar(@Nullable Schema source, Schema into) {
    return source != null
        && source.type() == into.type()
        && ConnectType.logicalOf(source) == ConnectType.logicalOf(into)
        && ConnectType.logicalOf(into) != ConnectType.DECIMAL
        && !MySqlIntegers.differ(source, into);
  }

  private static @Nullable Object member(Coercion coercion, Schema into, @Nullable Object value) {
    return value == null || Unions.isEmpty(value)
        ? NullHandling.KEEP.valueForNull(into)
        : coercion.apply(value);
  }

  private Coercion array(@Nullable Schema source, Schema into, ScalarTypes scalars) {
    Coercion element = plan(Rows.memberSchema(source), into.valueSchema(), scalars);
    return value -> {
      if (!(value instanceof Collection<?> elements)) {
        throw TypeMismatch.expected("an array", value);
      }
      List<@Nullable Object> list = new ArrayList<>(elements.size());
      try {
        for (Object each : elements) {
          list.add(member(element, into.valueSchema(), each));
        }
      } catch (BadRecordException e) {
        throw ValuePaths.atIndex(list.size(), e);
      }
      return list;
    };
  }

  private Coercion map(@Nullable Schema source, Schema into, ScalarTypes scalars) {
    boolean typed = source != null && source.type() == Schema.Type.MAP;
    Coercion keys =
        plan(source != null && typed ? source.keySchema() : null, into.keySchema(), scalars);
    Coercion values = plan(Rows.memberSchema(source), into.valueSchema(), scalars);
    SchemaPlans<List<Coercion>> fields =
        new SchemaPlans<>(
            row ->
                row.fields().stream()
                    .map(f -> plan(f.schema(), into.valueSchema(), scalars))
                    .toList());
    return value -> {
      Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
      if (value instanceof Struct struct) {
        List<Coercion> coercions = fields.get(struct.schema());
        for (Field field : struct.schema().fields()) {
          put(map, into, keys, field.name(), coercions.get(field.index()), Rows.get(struct, field));
        }
      } else if (value instanceof Map<?, ?> entries) {
        entries.forEach((key, each) -> put(map, into, keys, key, values, each));
      } else {
        throw TypeMismatch.expected("a map", value);
      }
      return map;
    };
  }

  private static void put(
      Map<@Nullable Object, @Nullable Object> map,
      Schema into,
      Coercion keys,
      @Nullable Object key,
      Coercion values,
      @Nullable Object value) {
    try {
      int size = map.size();
      map.put(member(keys, into.keySchema(), key), member(values, into.valueSchema(), value));
      if (map.size() == size) {
        throw new BadRecordException("the key is the same as another once it has its type");
      }
    } catch (BadRecordException e) {
      throw ValuePaths.inField(String.valueOf(key), e);
    }
  }

  private Coercion struct(Schema into) {
    return structs.computeIfAbsent(into, StructProjector::new);
  }

  /** Copies one field of the source to a field of the target. */
  private record FieldCopy(int from, String name, Field to, Coercion coercion) {}

  private record StructPlan(
      StructFields source, List<FieldCopy> fieldCopies, List<Field> defaulted) {}

  private final class StructProjector implements Coercion {
    private final Schema into;
    private final FieldMatcher matcher;
    private final SchemaPlans<StructPlan> plans = new SchemaPlans<>(this::planFields);
    private final List<FieldCopy> fromSchemaless = new ArrayList<>();

    StructProjector(Schema into) {
      this.into = into;
      matcher = new FieldMatcher(into, rules.refusesUnknown, rules.normalizer);
    }

    @Override
    public Object apply(Object value) {
      Struct result = new Struct(into);
      nesting.enter();
      try {
        if (value instanceof Struct struct) {
          copy(struct, result);
        } else if (value instanceof Map<?, ?> map) {
          copy(map, result);
        } else {
          throw TypeMismatch.expected("a row with fields", value);
        }
      } finally {
        nesting.leave();
      }
      return result;
    }

    private StructPlan planFields(Schema source) {
      FieldMatcher.Match match = matcher.start();
      Map<Integer, FieldCopy> fieldCopies = new TreeMap<>();
      for (Field from : source.fields()) {
        int index = match.claim(from.name());
        if (index != FieldMatcher.NONE) {
          fieldCopies.put(index, fieldCopy(from, into.fields().get(index)));
        }
      }
      List<Field> defaulted = new ArrayList<>();
      match.finish(defaulted::add);
      return new StructPlan(new StructFields(source), List.copyOf(fieldCopies.values()), defaulted);
    }

    private void copy(Struct struct, Struct result) {
      StructPlan plan = plans.get(struct.schema());
      for (FieldCopy fieldCopy : plan.fieldCopies) {
        set(
            result,
            fieldCopy,
            rules.nulls == NullHandling.REPLACE
                ? struct.get(plan.source.field(fieldCopy.from))
                : plan.source.get(struct, fieldCopy.from));
      }
      plan.defaulted.forEach(field -> result.put(field, field.schema().defaultValue()));
    }

    private void copy(Map<?, ?> map, Struct result) {
      if (fromSchemaless.isEmpty()) {
        fromSchemaless.addAll(into.fields().stream().map(field -> fieldCopy(null, field)).toList());
      }
      FieldMatcher.Match match = matcher.start();
      map.forEach(
          (name, value) -> {
            int index = match.claim(String.valueOf(name));
            if (index != FieldMatcher.NONE) {
              set(result, fromSchemaless.get(index), value);
            }
          });
      match.finish(field -> result.put(field, field.schema().defaultValue()));
    }

    private FieldCopy fieldCopy(@Nullable Field from, Field to) {
      return new FieldCopy(
          from == null ? FieldMatcher.NONE : from.index(),
          to.name(),
          Rows.nameless(to),
          plan(
              from == null ? null : from.schema(), to.schema(), rules.scalars.forField(to.name())));
    }

    private void set(Struct result, FieldCopy fieldCopy, @Nullable Object value) {
      try {
        result.put(fieldCopy.to, member(fieldCopy.coercion, fieldCopy.to.schema(), value));
      } catch (BadRecordException e) {
        throw ValuePaths.inField(fieldCopy.name, e);
      }
    }
  }
}
