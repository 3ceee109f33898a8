package io.tenon.connect.transforms.sql;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.converters.data.ScalarTypes;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.Nested;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.core.value.Scalars;
import io.tenon.connect.core.value.StructShape;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.core.value.ValueType;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** CAST, and the conversions that operations make of their own accord. */
final class Casts {
  private static final ScalarTypes SCALARS = new ScalarTypes(Parameter.MILLISECONDS);
  private static final Pattern DATE_FIRST = Pattern.compile("\\s*\\d{4}[-/.]\\d");

  /** As ksqlDB spells a timestamp, with more digits only if it has them. */
  private static final DateTimeFormatter TIMESTAMP_TEXT =
      new DateTimeFormatterBuilder()
          .appendPattern("uuuu-MM-dd'T'HH:mm:ss")
          .appendFraction(ChronoField.NANO_OF_SECOND, 3, 9, true)
          .toFormatter(Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  private Casts() {}

  static Expression to(Type target, Expression operand, Call call) {
    if (operand.type().equals(target)) {
      return operand;
    } else if (operand.kind() == Kind.NULL
        || (target.kind() == Kind.ANY && operand.type().schema() == null)) {
      return new Expression(target, operand.code());
    } else if (target.kind() == Kind.ANY && operand.kind() == Kind.DECIMAL) {
      return call.convert(operand, target, Numbers::toDecimal);
    }
    Expression checked = DebeziumChecks.before(target, operand, call);
    return call.convert(checked, target, plan(operand.type(), target, call.reading(operand)));
  }

  /** Puts a {@code java.time} value into the form of a type, and refuses one that does not fit. */
  static Coercion writer(Type temporal) {
    return SCALARS.of(requireNonNull(temporal.schema())).from(null);
  }

  /** Gives a {@link LocalDate}. Of a timestamp, that is its date in UTC. */
  static ValueType toDate(Temporals temporals) {
    return source -> {
      Coercion days = temporals.date().from(source);
      Coercion instant = temporals.instant().from(source);
      boolean timestamp = Type.of(source).kind() == Kind.TIMESTAMP;
      return value ->
          timestamp || isPointInTime(value)
              ? utc(instant.apply(value)).toLocalDate()
              : days.apply(value);
    };
  }

  static boolean startsWithDate(String text) {
    return DATE_FIRST.matcher(text).lookingAt();
  }

  private static Coercion plan(Type from, Type to, Call call) {
    if (to.kind() == Kind.ANY || (to.schema() == null && to.kind().isNested())) {
      return Untyped.from(from);
    } else if (from.nullable().equals(to)
        && requireNonNull(to.schema()).type() != Schema.Type.STRUCT) {
      return value -> value;
    } else if (!allows(from.kind(), to.kind())) {
      throw call.mistake(
          from.withArticle()
              + " cannot be cast to "
              + to
              + (from.kind() == Kind.BYTES ? "; use FROM_BYTES" : ""));
    }
    return switch (to.kind()) {
      case STRING -> toText(from);
      case INT, BIGINT -> toWhole(from, to);
      case DECIMAL -> then(Numbers::toDecimal, Numerics.writer(to));
      case DATE, TIME, TIMESTAMP -> then(toTemporal(from, to, call.timesOf(from)), writer(to));
      case ARRAY -> Nested.eachElement(plan(from.member(), to.member(), call));
      case MAP ->
          Nested.eachEntry(
              plan(from.key(), to.key(), call), plan(from.member(), to.member(), call));
      case STRUCT -> toStruct(from, to, call);
      default -> SCALARS.of(requireNonNull(to.schema())).from(from.schema());
    };
  }

  private static boolean allows(Kind from, Kind to) {
    if (from == to || from == Kind.ANY) {
      return true;
    }
    return switch (to) {
      case STRING -> from != Kind.BYTES;
      case INT, BIGINT, DECIMAL, DOUBLE -> from.isNumber() || from == Kind.STRING;
      case BOOLEAN -> from.isWhole() || from == Kind.STRING;
      case DATE, TIME -> from.isWhole() || from == Kind.STRING || from == Kind.TIMESTAMP;
      case TIMESTAMP -> from.isWhole() || from == Kind.STRING || from == Kind.DATE;
      case BYTES -> from == Kind.STRING;
      case STRUCT -> from == Kind.MAP;
      default -> false;
    };
  }

  private static Coercion toText(Type from) {
    Coercion text = Scalars.TEXT.from(from.schema());
    if (from.kind() != Kind.TIMESTAMP) {
      return text;
    }
    return then(
        Parameter.MILLISECONDS.instant().from(from.schema()),
        time -> TIMESTAMP_TEXT.format(utc(time)));
  }

  /** A number loses its fraction. Text must have none. */
  private static Coercion toWhole(Type from, Type to) {
    Coercion whole = SCALARS.of(requireNonNull(to.schema())).from(from.schema());
    return value ->
        whole.apply(
            value instanceof String || value instanceof Boolean || Numbers.isWhole(value)
                ? value
                : Numbers.toDecimal(value).setScale(0, RoundingMode.DOWN));
  }

  private static Coercion toTemporal(Type from, Type to, Temporals temporals) {
    Coercion instant = temporals.instant().from(from.schema());
    boolean millis = to.equals(Type.TIME) || to.equals(Type.TIMESTAMP);
    ChronoUnit unit = millis ? ChronoUnit.MILLIS : ChronoUnit.NANOS;
    if (to.kind() == Kind.DATE) {
      return toDate(temporals).from(from.schema());
    } else if (to.kind() == Kind.TIMESTAMP) {
      return value -> ((Instant) instant.apply(value)).truncatedTo(unit);
    }
    Coercion time = temporals.time().from(from.schema());
    return value -> {
      if (from.kind() == Kind.TIMESTAMP || (from.kind() != Kind.TIME && isPointInTime(value))) {
        return utc(instant.apply(value)).toLocalTime().truncatedTo(unit);
      }
      Duration sinceMidnight = (Duration) time.apply(value);
      return sinceMidnight.toDays() > 0
          ? "24:00"
          : LocalTime.MIDNIGHT.plus(sinceMidnight).truncatedTo(unit);
    };
  }

  /** Fields match by name. One that the value lacks is null. */
  private static Coercion toStruct(Type from, Type to, Call call) {
    StructShape shape = new StructShape(requireNonNull(to.schema()));
    if (from.nullable().equals(to)) {
      return value -> shape.startingWith((Struct) value);
    }
    List<Function<Object, @Nullable Object>> members = new ArrayList<>();
    for (Field field : to.fields()) {
      Type target = Type.of(field.schema());
      Field source =
          from.kind() == Kind.STRUCT ? Members.find(from, call.place(), field.name()) : null;
      Coercion cast = plan(source == null ? from.member() : Type.of(source.schema()), target, call);
      members.add(
          value ->
              Nested.apply(
                  cast,
                  source == null
                      ? Rows.entry(Members.asMap(value, call.place()), field.name())
                      : Rows.get((Struct) value, source)));
    }
    return value ->
        shape.putAll(
            shape.create(), 0, members.stream().map(member -> member.apply(value)).toArray());
  }

  private static boolean isPointInTime(Object value) {
    return value instanceof java.util.Date
        || (value instanceof String text && startsWithDate(text));
  }

  private static LocalDateTime utc(Object instant) {
    try {
      return LocalDateTime.ofInstant((Instant) instant, ZoneOffset.UTC);
    } catch (DateTimeException e) {
      throw new BadRecordException("the timestamp is infinite");
    }
  }

  private static Coercion then(Coercion first, Coercion next) {
    return value -> next.apply(first.apply(value));
  }
}
