package io.tenon.connect.clickhouse.types;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.DebeziumJson;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.core.value.SqlType;
import io.tenon.connect.core.value.UnionValues;
import java.util.EnumMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * A Variant. A value goes to the member of its own type, or else to another of its kind, such as a
 * wider integer. Only if the Variant has no member of that kind is the value converted, as text is
 * to a date. A number, a boolean or a nested value never becomes text.
 */
final class VariantType {
  static final TaggedValue NULL = TaggedValue.ofNull(0xff);
  private static final String INTEGERS = "Int64 U?Int\\d+";
  private static final String FLOATS = "Float64 Float32 BFloat16";
  private static final String NUMBERS = INTEGERS + " Decimal " + FLOATS;
  private static final String DATES = "Date32 Date";
  private static final String TIMESTAMPS = "DateTime64 DateTime";
  private static final String TIMES = "Time64 Time";
  private static final String TEXTS = "String FixedString";
  private static final String OBJECTS = "Tuple Map JSON";
  private static final String SHAPES = "Point LineString MultiLineString Polygon MultiPolygon Ring";
  private static final String FROM_NUMBER =
      String.join(" ", "Enum\\d+", TIMESTAMPS, DATES, TIMES, "Interval\\w+ Bool IPv4");
  private static final String FROM_TEXT =
      String.join(
          " ",
          "Enum\\d+ UUID",
          NUMBERS,
          "IPv4 IPv6",
          DATES,
          TIMESTAMPS,
          TIMES,
          "Bool FixedString Array",
          OBJECTS,
          SHAPES);

  private final List<Member> members;

  /**
   * A type of the Variant.
   *
   * @param tag its position among the members as the server prints them, which is by name
   * @param family its name without arguments or LowCardinality
   * @param elements the names of its elements, if it is a Tuple
   */
  record Member(int tag, String name, String family, List<String> elements, ColumnType type) {}

  /** Patterns of families, in order of preference and separated by spaces. */
  private record Preference(String own, String others) {}

  VariantType(List<Member> members) {
    this.members = members;
  }

  ColumnType type() {
    return TaggedValue.columnType(this::coercion, NULL);
  }

  private Coercion coercion(@Nullable Schema source) {
    DebeziumJson debezium = DebeziumJson.of(source);
    if (source == null || debezium != null) {
      Map<ConnectType, Coercion> plans = new EnumMap<>(ConnectType.class);
      return value ->
          plans
              .computeIfAbsent(OwnTypes.of(value, debezium), type -> plan(type, source))
              .apply(value);
    } else if (!UnionValues.isUnion(source)) {
      return plan(OwnTypes.of(source), source);
    }
    Coercion whole = plan(ConnectType.STRUCT, source);
    List<Coercion> branches =
        source.fields().stream()
            .map(branch -> isToldApart(branch, source) ? coercion(branch.schema()) : whole)
            .toList();
    return value -> {
      Field branch = UnionValues.branchOf((Struct) value);
      if (branch == null) {
        return NULL;
      }
      Coercion coercion = branches.get(branch.index());
      return coercion.apply(coercion.equals(whole) ? value : ((Struct) value).get(branch));
    };
  }

  /**
   * Whether the stored value will show which branch was set. If not, the union is stored as an
   * object of its branches.
   */
  private boolean isToldApart(Field branch, Schema union) {
    List<Field> alike = OwnTypes.branchesLike(branch, union);
    if (alike.size() == 1) {
      return true;
    }
    Member tuple = tupleFor(branch.schema());
    return tuple != null
        && alike.stream().filter(other -> tuple.equals(tupleFor(other.schema()))).count() == 1;
  }

  /** The Tuple whose elements are exactly the fields of a record, if there is one. */
  private @Nullable Member tupleFor(@Nullable Schema record) {
    if (record == null || record.type() != Schema.Type.STRUCT) {
      return null;
    }
    return tupleFor(record.fields().stream().map(Field::name).toList());
  }

  private @Nullable Member tupleFor(List<String> fields) {
    for (Member member : members) {
      if (!fields.isEmpty()
          && member.elements.size() == fields.size()
          && fields.stream()
              .allMatch(
                  field -> Names.indexOf(field, member.elements, BadRecordException::new) >= 0)) {
        return member;
      }
    }
    return null;
  }

  private Coercion plan(ConnectType type, @Nullable Schema source) {
    Member tuple = type == ConnectType.STRUCT ? tupleFor(source) : null;
    if (tuple != null) {
      return into(tuple, source);
    }
    Preference preference = preferenceOf(type);
    List<Member> own = matching(preference.own);
    List<Member> candidates = own.isEmpty() ? matching(preference.others) : own;
    if (candidates.isEmpty()) {
      String problem =
          UnionValues.isUnion(source)
              ? "only its name tells the union's branch from another; give the column a Tuple, Map"
                  + " or JSON, which keeps that name"
              : "the column has no type for a value of type " + type + "; add one to its Variant";
      return value -> {
        throw new BadRecordException(problem);
      };
    }
    Coercion first =
        TaggedValue.firstOf(candidates.stream().map(member -> into(member, source)).toList());
    return type == ConnectType.MAP ? preferringTuples(first, source) : first;
  }

  /** An object with no schema goes to the same Tuple as a Struct with its fields. */
  private Coercion preferringTuples(Coercion otherwise, @Nullable Schema source) {
    IdentityHashMap<Member, Coercion> tuples = new IdentityHashMap<>();
    matching("Tuple").forEach(member -> tuples.put(member, into(member, source)));
    return tuples.isEmpty()
        ? otherwise
        : value -> tuples.getOrDefault(tupleFor(Rows.names(value)), otherwise).apply(value);
  }

  private static Coercion into(Member member, @Nullable Schema source) {
    byte[] tag = {(byte) member.tag};
    Coercion coercion = member.type.values().from(source);
    return value -> {
      try {
        return new TaggedValue(tag, member.type, coercion.apply(value));
      } catch (BadRecordException e) {
        throw e.at("as " + member.name);
      }
    };
  }

  private List<Member> matching(String families) {
    return Stream.of(families.split(" "))
        .flatMap(family -> members.stream().filter(member -> member.family.matches(family)))
        .distinct()
        .toList();
  }

  private static Preference preferenceOf(ConnectType type) {
    return switch (type) {
      case INT8 -> new Preference("Int8 Int16 Int32 " + NUMBERS, FROM_NUMBER);
      case INT16 -> new Preference("Int16 Int32 " + NUMBERS, FROM_NUMBER);
      case INT32 -> new Preference("Int32 " + NUMBERS, FROM_NUMBER);
      case STRING -> new Preference("String", FROM_TEXT);
      case ARRAY -> new Preference("Array QBit Nested", "Tuple " + SHAPES);
      case MAP -> new Preference("Map JSON Tuple", SHAPES);
      case STRUCT -> new Preference(OBJECTS, SHAPES);
      case GEOMETRY -> new Preference(SHAPES, TEXTS);
      case JSON -> new Preference("JSON String", "Array " + OBJECTS);
      default -> preferenceOf(type.sqlType());
    };
  }

  private static Preference preferenceOf(SqlType type) {
    return switch (type) {
      case BOOLEAN -> new Preference("Bool", "U?Int8");
      case SMALLINT, INTEGER, BIGINT -> new Preference(NUMBERS, FROM_NUMBER);
      case REAL -> new Preference("Float32 " + FLOATS + " Decimal " + INTEGERS, FROM_NUMBER);
      case DOUBLE -> new Preference(FLOATS + " Decimal " + INTEGERS, FROM_NUMBER);
      case DECIMAL -> new Preference("Decimal " + NUMBERS, FROM_NUMBER);
      case DATE -> new Preference(DATES + " " + TIMESTAMPS, TEXTS);
      case TIMESTAMP, TIMESTAMP_WITH_ZONE -> new Preference(TIMESTAMPS, TEXTS + " " + DATES);
      case TIME, TIME_WITH_ZONE -> new Preference(TIMES, TEXTS);
      case INTERVAL -> new Preference("Interval\\w+ " + TIMES, TEXTS);
      case UUID -> new Preference("UUID", TEXTS);
      case BYTES -> new Preference(TEXTS, "UUID IPv6");
      default -> new Preference(TEXTS, FROM_TEXT);
    };
  }
}
