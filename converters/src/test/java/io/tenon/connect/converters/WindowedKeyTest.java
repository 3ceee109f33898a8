package io.tenon.connect.converters;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.format.MessageFormat;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.core.value.WireValues;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.storage.Converter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Keys that end in a window, in each format that needs no registry. */
class WindowedKeyTest {
  private static final long START = 1_767_225_600_000L;
  private static final long END = START + 60_000;

  @ParameterizedTest
  @EnumSource(value = MessageFormat.class, mode = EnumSource.Mode.EXCLUDE, names = "NONE")
  void windowBecomesFieldsOfTheKeyAndIsWrittenBack(MessageFormat format) {
    Converter plain = converter(format, "schema", "page STRING");
    byte[] own = plain.fromConnectData("t", Schema.STRING_SCHEMA, "home");
    byte[] tumbling = ByteBuffer.allocate(own.length + 8).put(own).putLong(START).array();
    byte[] session =
        ByteBuffer.allocate(own.length + 16).put(own).putLong(END).putLong(START).array();

    assertThat(
            roundTrip(
                converter(format, "schema", "page STRING", "window.type", "tumbling"), tumbling))
        .isEqualTo(Map.of("page", "home", "window_start", WireValues.timestamp(START)));
    assertThat(
            roundTrip(
                converter(format, "schema", "page STRING", "window.type", "SESSION"), session))
        .isEqualTo(
            Map.of(
                "page",
                "home",
                "window_start",
                WireValues.timestamp(START),
                "window_end",
                WireValues.timestamp(END)))
        .isEqualTo(
            roundTrip(
                converter(
                    format,
                    "schema",
                    "page STRING",
                    "window.type",
                    "hopping",
                    "window.size",
                    "1 min"),
                tumbling));
  }

  @ParameterizedTest
  @CsvSource({"KAFKA,home,key", "JSON,\"home\",key", "JSON,{\"page\":\"home\"},page"})
  void keyWithNoDeclaredColumns(MessageFormat format, String text, String field) {
    assertThat(roundTrip(converter(format, "window.type", "tumbling"), windowed(text)))
        .isEqualTo(Map.of(field, "home", "window_start", WireValues.timestamp(START)));
  }

  @Test
  void mistakesSayWhatToDo() {
    Converter windows = converter(MessageFormat.JSON, "window.type", "tumbling");

    assertThatThrownBy(() -> converter(MessageFormat.KAFKA).toConnectData("t", windowed("home")))
        .hasMessageContaining("seems to end in a window, so set window.type");
    assertThatThrownBy(() -> windows.toConnectData("t", new byte[7]))
        .isInstanceOf(BadRecordException.class)
        .hasMessageContaining("too short");
    assertThatThrownBy(() -> windows.toConnectData("t", windowed("{\"window_start\":1}")))
        .hasMessageContaining("of its own");
    assertThatThrownBy(() -> windows.fromConnectData("t", null, "home"))
        .hasMessageContaining("needs a field window_start");
    assertThatThrownBy(
            () -> converter(MessageFormat.JSON, "window.type", "session", "window.size", "1 s"))
        .hasMessageContaining("tumbling or hopping");
    assertThatThrownBy(() -> windows.configure(Map.of("window.type", "session"), false))
        .hasMessageContaining("only a key");
  }

  private static byte[] windowed(String text) {
    return ByteBuffer.allocate(text.length() + 8).put(text.getBytes(UTF_8)).putLong(START).array();
  }

  private static Map<String, Object> roundTrip(Converter converter, byte[] message) {
    SchemaAndValue key = converter.toConnectData("t", message);
    assertThat(converter.fromConnectData("t", key.schema(), key.value())).isEqualTo(message);
    return Rows.names(key.value()).stream()
        .collect(Collectors.toMap(name -> name, name -> Rows.get(key.value(), name)));
  }

  private static Converter converter(MessageFormat format, String... settings) {
    Map<String, String> options = new HashMap<>();
    for (int i = 0; i < settings.length; i += 2) {
      options.put(settings[i], settings[i + 1]);
    }
    Converter converter = format.newConverter();
    converter.configure(options, true);
    return converter;
  }
}
