package io.tenon.connect.clickhouse.types;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.Temporals;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A server that shows 9999-12-31 as another date is sent no such date. */
class ServerTypesTest {
  @Test
  void olderServerKeepsTheNarrowRange() {
    ColumnTypes types =
        new ColumnTypes(
            ServerTypes.of(List.of("2299-12-31", "2299-12-31 23:00:00.000", "0")),
            new TimeRules(Temporals.UTC_MILLIS, false, null, false),
            RoundingMode.UNNECESSARY,
            false,
            0);
    Coercion date = types.of("Date32").orElseThrow().values().from(null);
    Coercion time = types.of("DateTime64(3)").orElseThrow().values().from(null);

    assertThat(date.apply("2299-12-31")).isEqualTo(LocalDate.of(2299, 12, 31).toEpochDay());
    assertThatThrownBy(() -> date.apply("2300-01-01")).hasMessageContaining("to 2299-12-31");
    assertThatThrownBy(() -> time.apply("1899-12-31")).hasMessageContaining("between 1900-01-01");
  }
}
