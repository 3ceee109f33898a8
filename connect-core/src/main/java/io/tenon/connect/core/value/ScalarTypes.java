package io.tenon.connect.core.value;

import io.tenon.connect.core.failure.BadRecordException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Coerces values to Connect's own scalar types, for the converters and for SQL's casts. It builds
 * on the coercions that the sinks use, and never rounds.
 */
public final class ScalarTypes {
  private static final ValueType INT32 =
      Numbers.integer(Integer.MIN_VALUE, Integer.MAX_VALUE).then(n -> ((Long) n).intValue());
  private static final ValueType INT64 = Numbers.integer(Long.MIN_VALUE, Long.MAX_VALUE);

  private final Temporals temporals;
  private final @Nullable Function<Instant, Object> fineTimes;

  public ScalarTypes(Temporals temporals) {
    this(temporals, null);
  }

  /**
   * A Time or a Timestamp with digits beyond its milliseconds is refused, unless {@code fineTimes}
   * is given to make a value for it.
   */
  public ScalarTypes(Temporals temporals, @Nullable Function<Instant, Object> fineTimes) {
    this.temporals = temporals;
    this.fineTimes = fineTimes;
  }

  /** Returns the types for one field, whose unit {@code epoch.unit} may state by name. */
  public ScalarTypes forField(String name) {
    return new ScalarTypes(temporals.forColumn(name), fineTimes);
  }

  public ValueType of(Schema target) {
    return switch (ConnectType.javaTypeOf(target)) {
      case BOOLEAN -> Scalars.BOOLEAN;
      case INT8 -> number(Numbers.integer(-128, 127).then(n -> ((Long) n).byteValue()));
      case INT16 -> number(Numbers.integer(-32_768, 32_767).then(n -> ((Long) n).shortValue()));
      case INT32 -> integerOrTime(target, INT32);
      case INT64 -> integerOrTime(target, INT64);
      case FLOAT32 -> number(Numbers.FLOAT32);
      case FLOAT64 -> number(Numbers.FLOAT64);
      case STRING -> Scalars.TEXT;
      case BYTES -> Scalars.BYTES;
      case DECIMAL ->
          number(
              Decimals.withoutBinaryError(WireValues.scaleOf(target))
                  .then(WireValues.exactDecimal(target)));
      case DATE -> days().then(days -> WireValues.date(((Long) days).intValue()));
      case TIME ->
          temporals
              .time()
              .then(time -> inMillis(Instant.EPOCH.plus((Duration) time), WireValues::time));
      case TIMESTAMP ->
          temporals.instant().then(time -> inMillis((Instant) time, WireValues::timestamp));
      default -> throw new IllegalArgumentException(target + " is no scalar");
    };
  }

  /**
   * Returns an integer type. If the target is one of Debezium's dates or times, a date or time is
   * converted to the target's unit, and a bare number is taken to be in that unit already.
   */
  private ValueType integerOrTime(Schema target, ValueType whole) {
    ConnectType logical = ConnectType.logicalOf(target);
    ValueType count = logical == null ? null : countOf(logical);
    if (MySqlIntegers.wraps(target)) {
      // The target's schema says how its bits are read, so they are kept as they are.
      return source -> number(whole).from(MySqlIntegers.wraps(source) ? null : source);
    } else if (count == null) {
      return number(whole);
    }
    return source -> {
      ConnectType given = ConnectType.logicalOf(source);
      Coercion bare = whole.from(null);
      Coercion time = count.then(bare).from(source);
      return given == null || given == logical
          ? value -> (value instanceof Number ? bare : time).apply(value)
          : time;
    };
  }

  private @Nullable ValueType countOf(ConnectType logical) {
    return switch (logical) {
      case EPOCH_DAYS -> days();
      case MILLI_TIME -> timeOfDay(ChronoUnit.MILLIS);
      case MICRO_TIME -> timeOfDay(ChronoUnit.MICROS);
      case NANO_TIME -> timeOfDay(ChronoUnit.NANOS);
      case MILLI_TIMESTAMP -> instant(ChronoUnit.MILLIS);
      case MICRO_TIMESTAMP, MICRO_INSTANT -> instant(ChronoUnit.MICROS);
      case NANO_TIMESTAMP, NANO_INSTANT -> instant(ChronoUnit.NANOS);
      default -> null;
    };
  }

  private ValueType days() {
    return temporals.date().then(date -> (long) Epochs.days((LocalDate) date));
  }

  private ValueType timeOfDay(ChronoUnit unit) {
    return temporals.time().then(time -> count(Instant.EPOCH.plus((Duration) time), unit));
  }

  private ValueType instant(ChronoUnit unit) {
    return temporals.instant().then(time -> count((Instant) time, unit));
  }

  private Object inMillis(Instant time, LongFunction<Object> ofMillis) {
    return fineTimes != null
            && time.get(ChronoField.NANO_OF_SECOND) % 1_000_000 != 0
            && !time.equals(Instant.MAX)
        ? fineTimes.apply(time)
        : ofMillis.apply(count(time, ChronoUnit.MILLIS));
  }

  private static long count(Instant time, ChronoUnit unit) {
    long seconds = time.getEpochSecond();
    int nanos = time.getNano();
    long unitNanos = unit.getDuration().toNanos();
    if (nanos % unitNanos != 0 && seconds != Instant.MAX.getEpochSecond()) {
      throw new BadRecordException(
          "the time has more fractional digits than its type keeps; declare it as STRING, which a"
              + " sink's time column takes whole");
    }
    try {
      return Math.addExact(
          Math.multiplyExact(seconds, 1_000_000_000 / unitNanos), nanos / unitNanos);
    } catch (ArithmeticException e) {
      throw outOfRange();
    }
  }

  /** Refuses booleans. A table may store a boolean in a number column, but a message may not. */
  private static ValueType number(ValueType type) {
    return source -> {
      Coercion coercion = type.from(source);
      return value -> {
        if (value instanceof Boolean) {
          throw new BadRecordException("expected a number, found a boolean");
        }
        return coercion.apply(value);
      };
    };
  }

  private static BadRecordException outOfRange() {
    return new BadRecordException("the date or time is outside the range of its type");
  }
}
