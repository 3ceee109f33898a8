package io.tenon.connect.it.manual;

import static io.tenon.connect.it.fixture.ProjectFiles.files;
import static io.tenon.connect.it.fixture.ProjectFiles.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaMethod;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.tenon.connect.clickhouse.ClickHouseTableSinkConnector;
import io.tenon.connect.converters.AvroFormatConverter;
import io.tenon.connect.converters.DelimitedFormatConverter;
import io.tenon.connect.converters.JsonFormatConverter;
import io.tenon.connect.converters.KafkaFormatConverter;
import io.tenon.connect.converters.ProtobufFormatConverter;
import io.tenon.connect.it.fixture.SubmitsExamples;
import io.tenon.connect.jdbc.JdbcLookup;
import io.tenon.connect.jdbc.JdbcTableSinkConnector;
import io.tenon.connect.jdbc.JdbcTableSourceConnector;
import io.tenon.connect.localstack.kafka.PluginArchive;
import io.tenon.connect.sql.SqlConnector;
import io.tenon.connect.sql.rest.QueryOptions;
import io.tenon.connect.transforms.Select;
import io.tenon.connect.transforms.StreamQueryConnector;
import io.tenon.connect.transforms.ToUpsert;
import io.tenon.connect.transforms.TopicLookup;
import io.tenon.connect.transforms.Where;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Tags;
import org.junit.jupiter.api.Test;

/**
 * Checks the parts of the manual that the code defines. {@code -Dtenon.rewrite=true} regenerates
 * the options page.
 */
class ManualIT {
  @Test
  void optionsPageIsCurrent() throws IOException {
    String page =
        """
        # Options

        This page is generated from the plugins' own definitions. Named values take any letter case.
        """
            + table(
                "JdbcTableSinkConnector",
                "[The JDBC sink](jdbc-sink.md) explains them.",
                new JdbcTableSinkConnector().config())
            + table(
                "JdbcTableSourceConnector",
                "[The JDBC source](jdbc-source.md) explains them.",
                new JdbcTableSourceConnector().config())
            + table(
                "ClickHouseTableSinkConnector",
                "[The ClickHouse sink](clickhouse-sink.md) explains them.",
                new ClickHouseTableSinkConnector().config())
            + table(
                "JdbcLookup",
                "Each goes after `transforms.<alias>.`. [Joins](joins.md) explains them.",
                new JdbcLookup<SinkRecord>().config())
            + table(
                "Select",
                "Each goes after `transforms.<alias>.`. [SQL on records](sql.md) explains them.",
                new Select<SinkRecord>().config())
            + table(
                "Where", "Each goes after `predicates.<alias>.`.", new Where<SinkRecord>().config())
            + table(
                "ToUpsert",
                "Each goes after `transforms.<alias>.`. [Change events](change-events.md) explains"
                    + " them.",
                new ToUpsert<SinkRecord>().config())
            + table(
                "TopicLookup",
                "Each goes after `transforms.<alias>.`. [Topics as tables](topic-lookup.md)"
                    + " explains them.",
                new TopicLookup<SinkRecord>().config())
            + table(
                "StreamQueryConnector",
                "[Topic to topic](stream-query.md) explains them.",
                new StreamQueryConnector().config())
            + table(
                "SqlConnector",
                "[Streaming SQL](streaming-sql.md) explains them. It also takes the options of the"
                    + " [schema registry](#schema-registry), of which `retry.timeout.ms` applies to"
                    + " the brokers too.",
                new SqlConnector().config(),
                key -> !key.group.matches("(?i).*registry.*"))
            + table(
                "QueryRestExtension",
                "These are settings of the worker. [Pull queries](pull-queries.md) explains them.",
                QueryOptions.definition())
            + converters();
    Path file = PluginArchive.checkout().resolve("docs/options.md");
    if (Boolean.getBoolean("tenon.rewrite")) {
      Files.writeString(file, page);
    }
    assertThat(file).content(UTF_8).isEqualTo(page);
  }

  @Test
  void readmeShowsTheExampleThatTheDemoSubmits() throws IOException {
    Path root = PluginArchive.checkout();
    assertThat(root.resolve("README.md"))
        .content(UTF_8)
        .contains(Files.readString(root.resolve("examples/enriched-orders.json")));
  }

  @Test
  void everyExampleIsSubmittedByATestOfTheDefaultBuild() throws IOException {
    List<String> submitted =
        new ClassFileImporter()
            .importPackages("io.tenon.connect.it").stream()
                .flatMap(type -> type.getMethods().stream())
                .filter(
                    method ->
                        method.isAnnotatedWith(SubmitsExamples.class) && runsByDefault(method))
                .flatMap(
                    method -> Stream.of(method.getAnnotationOfType(SubmitsExamples.class).value()))
                .toList();

    assertThat(files("examples/[^/]+"))
        .extracting(file -> file.getFileName().toString())
        .isNotEmpty()
        .isSubsetOf(submitted);
  }

  @Test
  void commonErrorsQuoteRealMessages() throws IOException {
    String messages = text("con[^/]+/src/main/.*\\.java").replaceAll("\"\\s*\\+ \"", "");
    String errors = text("docs/operating.md").replaceFirst("(?s).*## Common errors", "");
    assertThat(
            Pattern.compile("(?m)^\\| `(.+?)`").matcher(errors).results().map(row -> row.group(1)))
        .isNotEmpty()
        .allMatch(messages::contains);
  }

  @Test
  void everyLinkLeadsToAFileAndAHeading() throws IOException {
    for (Path page : files("(docs/)?[^/]+\\.md")) {
      Matcher link =
          Pattern.compile("]\\((?!http)([^)#]*)(?:#([^)]+))?\\)").matcher(Files.readString(page));
      while (link.find()) {
        Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
        assertThat(target).as("a link in %s", page).exists();
        if (link.group(2) != null) {
          assertThat(
                  Files.readAllLines(target).stream()
                      .filter(line -> line.startsWith("#"))
                      .map(
                          heading ->
                              heading
                                  .toLowerCase(Locale.ROOT)
                                  .replaceAll("^#+ |[^\\w -]", "")
                                  .replace(' ', '-')))
              .as("the headings of %s, for %s", target, page)
              .contains(link.group(2));
        }
      }
    }
  }

  /** A tag leaves a test to a profile. Repeated tags are compiled into one {@link Tags}. */
  private static boolean runsByDefault(JavaMethod method) {
    return method.isAnnotatedWith(Test.class)
        && method.getOwner().getSimpleName().endsWith("IT")
        && Stream.of(Tag.class, Tags.class, Disabled.class)
            .noneMatch(
                type -> method.isAnnotatedWith(type) || method.getOwner().isAnnotatedWith(type));
  }

  private static String converters() {
    String note =
        "Each goes after `key.converter.` or `value.converter.`. [Converters](converters.md)"
            + " explains them.";
    Predicate<ConfigDef.ConfigKey> window = key -> key.name.startsWith("window.");
    Predicate<ConfigDef.ConfigKey> registry = key -> key.group.matches("(?i).*registry.*");
    return table("KafkaFormatConverter", note, new KafkaFormatConverter().config(), window.negate())
        + table(
            "DelimitedFormatConverter",
            note,
            new DelimitedFormatConverter().config(),
            window.negate())
        + table(
            "JsonFormatConverter",
            note,
            new JsonFormatConverter().config(),
            registry.or(window).negate())
        + table(
            "AvroFormatConverter",
            note,
            new AvroFormatConverter().config(),
            registry.or(window).negate())
        + table(
            "ProtobufFormatConverter",
            note,
            new ProtobufFormatConverter().config(),
            registry.or(window).negate())
        + table(
            "Schema registry",
            "The JSON, Avro and Protobuf converters take these too.",
            new AvroFormatConverter().config(),
            registry)
        + table(
            "Windowed keys",
            "Every converter takes these too, for keys.",
            new KafkaFormatConverter().config(),
            window);
  }

  private static String table(String plugin, String note, ConfigDef definition) {
    return table(plugin, note, definition, key -> true);
  }

  private static String table(
      String plugin, String note, ConfigDef definition, Predicate<ConfigDef.ConfigKey> shown) {
    return definition.configKeys().values().stream()
        .filter(shown)
        .map(key -> "| `" + key.name + "` | " + defaultOf(key) + " | " + meaningOf(key) + " |\n")
        .collect(
            joining(
                "",
                "\n## "
                    + plugin
                    + "\n\n"
                    + note
                    + "\n\n| Option | Default | Meaning |\n|---|---|---|\n",
                ""));
  }

  private static String defaultOf(ConfigDef.ConfigKey key) {
    if (!key.hasDefault()) {
      return "required";
    }
    String text =
        key.defaultValue instanceof Password secret
            ? secret.value()
            : Objects.toString(ConfigDef.convertToString(key.defaultValue, key.type), "");
    return text.isEmpty() ? "" : "`" + text + "`";
  }

  private static String meaningOf(ConfigDef.ConfigKey key) {
    List<Object> choices =
        key.recommender == null ? List.of() : key.recommender.validValues(key.name, Map.of());
    if (choices.isEmpty()) {
      return key.documentation;
    }
    return choices.stream()
        .map(value -> "`" + value + "`")
        .collect(joining(", ", "", ". " + key.documentation));
  }
}
