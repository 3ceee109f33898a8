package io.tenon.connect.core.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** The version of this build. Workers from 4.1 parse it as a Maven version. */
public final class PluginVersion {
  public static final String CURRENT = read();

  private PluginVersion() {}

  private static String read() {
    try (InputStream in = PluginVersion.class.getResourceAsStream("version.txt")) {
      return new String(in.readAllBytes(), UTF_8).strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
