package io.tenon.connect.core.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.core.failure.BadRecordException;
import java.math.BigDecimal;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.errors.DataException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Input past a limit is refused at once, and never overflows the stack or fills the heap. */
@Timeout(5)
class LimitsTest {
  private static final Temporals TEMPORALS = new Temporals(ZoneOffset.UTC, ChronoUnit.MILLIS);
  private static final List<ValueType> TYPES =
      List.of(
          Numbers.integer(0, 9),
          Numbers.decimal(9, 2),
          Numbers.FLOAT32,
          Scalars.UUID,
          Scalars.BOOLEAN,
          TEMPORALS.date(),
          TEMPORALS.time(),
          TEMPORALS.instant());

  @Test
  void deepNestingIsRefused() {
    Object value = 1;
    for (int depth = 0; depth < 100_000; depth++) {
      value = List.of(value);
    }
    Object nested = value;
    assertThatThrownBy(() -> Json.TYPE.from(null).apply(nested))
        .isInstanceOf(DataException.class)
        .hasMessageContaining("100 deep");
    assertThatThrownBy(() -> Json.read("[".repeat(100_000))).isInstanceOf(DataException.class);
  }

  @Test
  void enormousNumbersAreRefusedByEveryType() {
    for (Object value :
        List.of(
            "9".repeat(1_000_000),
            "1e2000000000",
            "1e-2000000000",
            new BigDecimal("1e2000000000"),
            ",".repeat(9_000) + "x")) {
      TYPES.forEach(
          type ->
              assertThatThrownBy(() -> type.from(null).apply(value))
                  .isInstanceOf(DataException.class));
    }
  }

  @Property(tries = 2000, seed = "5")
  void anyValueIsCoercedOrIsABadRecord(
      @ForAll("values") Object value,
      @ForAll("logicalTypes") ConnectType logical,
      @ForAll boolean withSchema) {
    Schema schema = withSchema ? SchemaBuilder.int64().name(logical.schemaName()).build() : null;
    for (ValueType type :
        Stream.concat(
                TYPES.stream(),
                Stream.of(
                    Scalars.TEXT,
                    Scalars.BYTES,
                    Json.TYPE,
                    TEMPORALS.timestamp(),
                    TEMPORALS.interval()))
            .toList()) {
      try {
        assertThat(type.from(schema).apply(value)).isNotNull();
      } catch (BadRecordException e) {
        assertThat(e).message().isNotBlank();
      }
    }
  }

  @Provide
  Arbitrary<ConnectType> logicalTypes() {
    return Arbitraries.of(EnumSet.range(ConnectType.DECIMAL, ConnectType.JSON));
  }

  @Provide
  Arbitrary<Object> values() {
    return Arbitraries.oneOf(
        Arbitraries.longs(),
        Arbitraries.doubles().withSpecialValue(Double.NaN),
        Arbitraries.longs().map(java.util.Date::new),
        Arbitraries.strings().withChars("0123456789-:TZ+. e").ofMaxLength(25),
        Arbitraries.of(
            true, List.of(1), Map.of("scale", 1), new byte[3], "2024-03-01T25:00+99:00"));
  }
}
