package io.tenon.connect.transforms.sql;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.Nested;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.core.value.Scalars;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.core.value.ValueType;
import java.time.DateTimeException;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * What an operation takes in one position.
 *
 * @param accepts the kinds that pass the type check. A value with no schema is checked as it comes
 * @param reader gives the Java value that the operation works on
 * @param costly whether reading is worth remembering, as for a pattern
 */
record Parameter(
    String wanted, Set<Kind> accepts, Function<Temporals, ValueType> reader, boolean costly) {
  /** Where a schema says that a number is one, it counts milliseconds, as ROWTIME does. */
  static final Temporals MILLISECONDS = Temporals.UTC_MILLIS;

  private static final Set<Kind> NUMBERS =
      EnumSet.of(Kind.INT, Kind.BIGINT, Kind.DECIMAL, Kind.DOUBLE, Kind.STRING);
  private static final Set<Kind> TIMES =
      EnumSet.of(Kind.INT, Kind.BIGINT, Kind.STRING, Kind.DATE, Kind.TIMESTAMP);
  private static final Set<Kind> SCALARS = EnumSet.range(Kind.BOOLEAN, Kind.TIMESTAMP);

  static final Parameter VALUE =
      of("any value", EnumSet.allOf(Kind.class), source -> value -> value);
  static final Parameter TEXT = of("text", Set.of(Kind.STRING), Parameter::text);
  static final Parameter AS_TEXT = of("a single value", SCALARS, Parameter::text);
  static final Parameter BYTES = of("bytes", Set.of(Kind.BYTES, Kind.STRING), Scalars.BYTES);
  static final Parameter BOOLEAN = of("a condition", Set.of(Kind.BOOLEAN), Scalars.BOOLEAN);
  static final Parameter INTEGER =
      of("a whole number", NUMBERS, Numbers.integer(Long.MIN_VALUE, Long.MAX_VALUE));
  static final Parameter DECIMAL = of("a number", NUMBERS, source -> Numbers::toDecimal);
  static final Parameter DOUBLE =
      of(
          "a number",
          NUMBERS,
          source -> {
            Coercion exact = Numbers.FLOAT64.from(source);
            return value ->
                Numbers.isWhole(value)
                    ? (Object) ((Number) value).doubleValue()
                    : exact.apply(value);
          });
  static final Parameter ARRAY = of("an array", Set.of(Kind.ARRAY), source -> Nested::list);
  static final Parameter MAP = of("a map", Set.of(Kind.MAP), source -> Nested::map);
  static final Parameter TIMESTAMP = new Parameter("a timestamp", TIMES, Temporals::instant, false);
  static final Parameter TIME =
      new Parameter(
          "a time", Set.of(Kind.TIME, Kind.STRING, Kind.INT, Kind.BIGINT), Temporals::time, false);
  static final Parameter DATE = new Parameter("a date", TIMES, Casts::toDate, false);

  /** Text that says how to work, such as a pattern. The parser may throw what Java's do. */
  static Parameter parsed(String wanted, Function<String, Object> parser) {
    Coercion parsing =
        text -> {
          try {
            return parser.apply((String) text);
          } catch (IllegalArgumentException | DateTimeException e) {
            throw new BadRecordException("expected " + wanted + ": " + e.getMessage());
          }
        };
    return new Parameter(
        wanted, Set.of(Kind.STRING), temporals -> TEXT.reader.apply(temporals).then(parsing), true);
  }

  /** Text that is one of an enum's constants, in any letter case. */
  static <E extends Enum<E>> Parameter choice(String wanted, Class<E> type) {
    return parsed(
        wanted,
        text ->
            Stream.of(type.getEnumConstants())
                .filter(constant -> constant.name().equalsIgnoreCase(text.strip()))
                .findAny()
                .orElseThrow(
                    () -> new IllegalArgumentException("use one of " + EnumSet.allOf(type))));
  }

  private static Parameter of(String wanted, Set<Kind> accepts, ValueType reader) {
    return new Parameter(wanted, accepts, temporals -> reader, false);
  }

  private static Coercion text(@Nullable Schema source) {
    Coercion general = Scalars.TEXT.from(source);
    return Type.of(source).kind().isTemporal()
        ? general
        : value -> value instanceof String ? value : general.apply(value);
  }
}
