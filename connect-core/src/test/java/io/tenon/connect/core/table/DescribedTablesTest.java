package io.tenon.connect.core.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class DescribedTablesTest {
  private final Table orders = Table.of("orders", "1", List.of());
  private final DescribedTables<String> tables = new DescribedTables<>();

  @Test
  void describingTheSameVersionAgainKeepsTheEarlierTableUsable() {
    tables.put(orders, "first");
    tables.put(Table.of("orders", "1", List.of()), "second");

    assertThat(tables.get(orders)).isEqualTo("second");
  }

  @Test
  void describingAnotherVersionMakesOnlyThatTableStale() {
    Table customers = Table.of("customers", "1", List.of());
    Table altered = Table.of("orders", "2", List.of());
    tables.put(orders, "before");
    tables.put(customers, "customers");

    tables.put(altered, "after");

    assertThat(tables.find(orders)).isNull();
    assertThatThrownBy(() -> tables.get(orders))
        .isInstanceOf(TableChangedException.class)
        .hasMessage("orders has been altered");
    assertThat(tables.get(altered)).isEqualTo("after");
    assertThat(tables.get(customers)).isEqualTo("customers");
  }
}
