package io.tenon.connect.core.version;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.store.VersionStore;
import java.io.UncheckedIOException;
import java.util.UUID;

/**
 * The stored form of cursors and delete markers: an object's fields as JSON, under a short id. The
 * fields are found by reflection, so renaming one changes the stored format.
 */
public final class StoredJson {
  private static final ObjectMapper MAPPER =
      new ObjectMapper()
          .setVisibility(PropertyAccessor.ALL, Visibility.NONE)
          .setVisibility(PropertyAccessor.CREATOR, Visibility.ANY)
          .setVisibility(PropertyAccessor.FIELD, Visibility.ANY);

  private StoredJson() {}

  /** An id of 36 characters for a text of any length. */
  public static String idOf(String text) {
    return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString();
  }

  static String write(Object state) {
    try {
      return MAPPER.writeValueAsString(state);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  static <T> T read(String text, Class<T> type) {
    try {
      return MAPPER.readValue(text, type);
    } catch (JsonProcessingException e) {
      throw new MisconfigurationException(
          VersionStore.TABLE
              + " holds a state that the sink did not write; delete its row: "
              + text,
          e);
    }
  }
}
