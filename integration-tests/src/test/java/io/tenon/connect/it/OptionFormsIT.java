package io.tenon.connect.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.ServiceLoader;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.sink.SinkConnector;
import org.apache.kafka.connect.source.SourceConnector;
import org.apache.kafka.connect.storage.Converter;
import org.apache.kafka.connect.transforms.Transformation;
import org.junit.jupiter.api.Test;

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
  void everyOptionOfTheTwelvePluginsIsDescribedAndChecked() {
    assertThat(definitions()).hasSize(12);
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
    assertThat(options(key -> key.recommender != null && key.validator == null))
        .as("choices that take anything")
        .isEmpty();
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
