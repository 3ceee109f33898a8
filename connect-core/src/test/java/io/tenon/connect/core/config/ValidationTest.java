package io.tenon.connect.core.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigDef;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ValidationTest {
  @ParameterizedTest
  @CsvSource({
    "table.whitelst, table.whitelist",
    "Table.Whitelist, table.whitelist",
    "delivery.guarantees, delivery.guarantee",
    "delivery_garantee, delivery.guarantee",
    "deliveryGuarantee, delivery.guarantee",
    "table.name, table.name.format",
    "format.table.names, table.name.format",
    "table.whitelist.regex, table.whitelist",
    "table.list, table.include.list or table.exclude.list",
    "qeury, query"
  })
  void nameThatNearlySpellsAnOptionIsRefused(String typed, String meant) {
    assertThat(problems(typed))
        .containsExactly(typed + ": there is no such option; did you mean " + meant + "?");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "topics",
        "tasks.max",
        "connection.ssl",
        "#query",
        "_query",
        "query query2",
        "name",
        "sql",
        "node",
        "topic.creation.default.partitions",
        "mycorp.table.whitelist",
        "table.owner"
      })
  void nameThatMayBeMeantIsPassedOver(String names) {
    assertThat(problems(names.split(" "))).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "table.exlude.list, table.exclude.list, 1",
    "table.name, table.name.format, 1",
    "table.whitelists, table.whitelist, 1",
    "query2, query, 0",
    "table.whitelist.old, table.whitelist, 0"
  })
  void nearMissBesideItsOptionIsRefusedUnlessItIsASpare(String typed, String meant, int count) {
    assertThat(problems(Map.of(typed, "a", meant, "b"))).hasSize(count);
    assertThat(problems(Map.of(typed, "a", meant, "a"))).isEmpty();
  }

  private static List<String> problems(String... names) {
    return problems(Stream.of(names).collect(Collectors.toMap(name -> name, name -> "hunter2")));
  }

  private static List<String> problems(Map<String, String> options) {
    ConfigDef definition = new ConfigDef();
    OptionGroup group = new OptionGroup(definition, "All");
    Stream.of(
            "table.whitelist",
            "delivery.guarantee",
            "query",
            "topic",
            "connection.url",
            "table.name.format",
            "table.include.list",
            "table.exclude.list",
            "ssl",
            "mode")
        .forEach(name -> group.optional(name, ConfigDef.Type.STRING, "", "Any text."));
    return Validation.ofConnector(definition, options).result().configValues().stream()
        .flatMap(value -> value.errorMessages().stream())
        .toList();
  }
}
