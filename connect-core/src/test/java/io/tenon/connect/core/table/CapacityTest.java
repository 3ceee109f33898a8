package io.tenon.connect.core.table;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class CapacityTest {
  private static final Capacity.Ceiling MYSQL = new Capacity.Ceiling(65, 30, false, 6);

  @Test
  void widenedTypeHoldsBothAndIsThenLeftAlone() {
    List<Capacity> numbers =
        List.of(
            Capacity.integer(16),
            Capacity.integer(64),
            Capacity.decimal(12, 2),
            Capacity.decimal(9, 6),
            Capacity.decimal(65, 2));
    for (Capacity column : numbers) {
      for (Capacity field : numbers) {
        Capacity wider = requireNonNullElse(column.widenedFor(field, MYSQL), column);

        assertThat(wider.scale()).isEqualTo(Math.max(column.scale(), field.scale()));
        assertThat(wider.widenedFor(field, MYSQL)).isNull();
        assertThat(wider.widenedFor(column, MYSQL)).isNull();
      }
    }
  }

  @Test
  void unsignedIntegerTakesTheNextSignedType() {
    assertThat(Capacity.integer(33).widenedFor(Capacity.integer(32), MYSQL))
        .isEqualTo(Capacity.integer(64));
    assertThat(Capacity.integer(65).widenedFor(Capacity.integer(32), MYSQL))
        .isEqualTo(Capacity.decimal(20, 0));
    assertThat(Capacity.integer(65).widenedFor(Capacity.integer(64), MYSQL)).isNull();
  }

  @Test
  void nothingIsWidenedPastTheDatabasesWidestType() {
    assertThat(Capacity.decimal(12, 2).widenedFor(Capacity.decimal(40, 31), MYSQL)).isNull();
    assertThat(Capacity.timestamp(6).widenedFor(Capacity.timestamp(9), MYSQL)).isNull();
  }
}
