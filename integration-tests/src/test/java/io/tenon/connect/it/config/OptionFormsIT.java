package io.tenon.connect.it.config;

import static io.tenon.connect.it.fixture.SharedCluster.WORKER;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tenon.connect.it.fixture.SharedCluster;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.sink.SinkConnector;
import org.apache.kafka.connect.source.SourceConnector;
import org.apache.kafka.connect.storage.Converter;
import org.apache.kafka.connect.transforms.Transformation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What Connect's user interfaces need to draw a form. */
class OptionFormsIT {
  private static Stream<ConfigDef> definitions() {
    return Stream.of(
            ours(SinkConnector.class).map(SinkConnector::config),
            ours(SourceConnector.class).map(SourceConnector::config),
            ours(Transformation.class).map(plugin -> plugin.config()),
            ours(org.apache.kafka.connect.transforms.predicates.Predicate.class)
                .map(plugin -> plugin.config()),
            ours(Converter.class).map(Converter::config))
        .flatMap(definitions -> definitions);
  }

  @Test
  void everyOptionOfEveryPluginIsDescribedAndChecked() {
    assertThat(definitions()).hasSize(15);
    assertThat(
            options(
                key ->
                    key.group == null
                        || key.displayName == null
                        || key.orderInGroup < 1
                        || key.width == ConfigDef.Width.NONE
                        || !key.documentation.endsWith(".")))
        .as("options with no place in a form, or no description")
        .isEmpty();
    assertThat(
            options(
                key -> key.type.name().matches("SHORT|INT|LONG|DOUBLE") && key.validator == null))
        .as("numbers that take any value")
        .containsExactlyInAnyOrder(
            "timestamp.initial",
            "timestamp.initial.ms",
            "incrementing.initial",
            "query.retry.attempts");
    assertThat(
            options(
                key ->
                    key.name.matches("(?i).*(password|secret|token|user.info|connection.url)")
                        && key.type != ConfigDef.Type.PASSWORD))
        .as("secrets that a log would show")
        .isEmpty();
    assertThat(
            options(
                key ->
                    key.recommender != null
                        && !key.recommender.validValues(key.name, Map.of()).isEmpty()
                        && key.validator == null))
        .as("choices that take anything")
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "JdbcTableSinkConnector, '', insert.mode, insert, ' Upsert ', merge.functions",
    "JdbcTableSinkConnector, '', delivery.guarantee, at_least_once, exactly_once, offsets.table",
    "JdbcTableSinkConnector, transforms.db., lookup.cache, PARTIAL, FULL,"
        + " lookup.full-cache.reload-strategy",
    "JdbcTableSinkConnector, transforms.topic., store, memory, rocksdb, store.dir",
    "JdbcTableSinkConnector, transforms.topic., join.type, left, inner, on.filtered",
    "JdbcTableSourceConnector, '', mode, incrementing, timestamp, timestamp.column.name",
    "ClickHouseTableSinkConnector, '', enableDbTopicSplit, false, true, dbTopicSplitChar"
  })
  void workersFormShowsAnOptionOnlyWhereItApplies(
      String connector, String prefix, String parent, String hides, String shows, String option) {
    Map<String, JsonNode> without = form(connector, prefix + parent + "=" + hides);
    Map<String, JsonNode> with = form(connector, prefix + parent + "=" + shows);

    assertThat(without.get(prefix + option).at("/value/visible").asText()).isEqualTo("false");
    assertThat(with.get(prefix + option).at("/value/visible").asText()).isEqualTo("true");
    assertThat(with.get(prefix + parent).at("/definition/dependents"))
        .extracting(JsonNode::asText)
        .contains(prefix + option);
  }

  @Test
  void inapplicableOptionThatIsSetStaysVisibleWithItsErrorAndChoices() {
    JsonNode option =
        form("JdbcTableSinkConnector", "absent.fields=some").get("absent.fields").get("value");

    assertThat(option.get("visible").asBoolean()).isTrue();
    assertThat(option.get("errors")).hasSize(1);
    assertThat(option.get("recommended_values"))
        .extracting(JsonNode::asText)
        .containsExactly("keep", "null");
  }

  @ParameterizedTest
  @CsvSource({
    "JdbcTableSinkConnector, exactlyOnce, true, delivery.guarantee=exactly_once",
    "JdbcTableSinkConnector, exactly.once.support, required, delivery.guarantee=exactly_once",
    "JdbcTableSinkConnector, password, hunter2, use connection.password",
    "ClickHouseTableSinkConnector, exactly.once.support, required, delivery.guarantee=exactly_once",
    "ClickHouseTableSinkConnector, connection.user, owner, use username",
    "ClickHouseTableSinkConnector, connection.password, hunter2, use password"
  })
  void anotherConnectorsNameForALoginOrAGuaranteeIsRefused(
      String connector, String option, String value, String advice) {
    String server =
        connector.startsWith("Jdbc") ? "connection.url=jdbc:sqlite::memory:" : "hostname=127.0.0.1";
    Map<String, String> config =
        SharedCluster.with(
            new HashMap<>(),
            "name=form",
            "topics=t",
            "consumer.override.isolation.level=read_committed",
            "delivery.guarantee=at_least_once",
            "connector.class=" + connector,
            server,
            option + "=" + value);

    Map<String, String> problems = WORKER.api().validate(config);

    assertThat(problems).containsOnlyKeys(option);
    assertThat(problems.get(option)).contains(advice).doesNotContain("hunter2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          JdbcTableSinkConnector  | table.name=x                     | table.name            | table.name.format
          JdbcTableSinkConnector  | exactly.once=true                | exactly.once          | delivery.guarantee
          JdbcTableSinkConnector  | stages.mask.type=Select          | stages                | does not list mask
          JdbcTableSinkConnector  | transforms.mask.type=Select      | transforms            | does not list mask
          JdbcTableSinkConnector  | stages.s.sql=SELECT totl         | stages.s.sql          | did you mean total?
          JdbcTableSinkConnector  | key.converter.shema=INT          | key.converter.shema   | did you mean schema?
          FileStreamSinkConnector | key.converter.shema=INT          | key.converter.shema   | did you mean schema?
          """)
  void optionThatWouldBeIgnoredIsRefusedByTheWorker(
      String connector, String setting, String option, String advice, @TempDir Path folder) {
    Map<String, String> config =
        SharedCluster.with(
            new HashMap<>(),
            "name=ignored",
            "topics=t",
            "connector.class=" + connector,
            "connection.url=jdbc:sqlite:" + folder.resolve("shop.db"),
            "auto.create=true",
            "consumer.override.isolation.level=read_committed",
            "key.converter=io.tenon.connect.converters.KafkaFormatConverter",
            "value.converter=io.tenon.connect.converters.JsonFormatConverter",
            "value.converter.schema=id INT, total DOUBLE",
            "stages=s",
            "stages.s.type=Select",
            "stages.s.sql=SELECT total");
    assertThat(WORKER.api().validate(config)).isEmpty();

    Map<String, String> mistaken = SharedCluster.with(config, setting);

    assertThat(WORKER.api().send("PUT", "/connectors/ignored/config", mistaken).status())
        .isEqualTo(400);
    Map<String, String> problems = WORKER.api().validate(mistaken);
    assertThat(problems).containsOnlyKeys(option);
    assertThat(problems.get(option)).contains(advice);
  }

  /** The worker's answer for each option of a connector that has both lookups. */
  private static Map<String, JsonNode> form(String connector, String setting) {
    Map<String, String> config =
        SharedCluster.with(
            new HashMap<>(),
            "connector.class=" + connector,
            "topics=t",
            "transforms=db,topic",
            "transforms.db.type=io.tenon.connect.jdbc.JdbcLookup",
            "transforms.topic.type=io.tenon.connect.transforms.TopicLookup",
            setting);
    Map<String, JsonNode> form = new HashMap<>();
    WORKER
        .api()
        .call("PUT", "/connector-plugins/" + connector + "/config/validate", config)
        .get("configs")
        .forEach(option -> form.put(option.at("/definition/name").asText(), option));
    return form;
  }

  private static List<String> options(Predicate<ConfigDef.ConfigKey> test) {
    return definitions()
        .flatMap(definition -> definition.configKeys().values().stream())
        .filter(test)
        .map(key -> key.name)
        .distinct()
        .toList();
  }

  private static <P> Stream<P> ours(Class<P> kind) {
    return ServiceLoader.load(kind).stream()
        .filter(plugin -> plugin.type().getName().startsWith("io.tenon"))
        .map(ServiceLoader.Provider::get);
  }
}
