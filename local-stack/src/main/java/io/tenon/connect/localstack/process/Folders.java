package io.tenon.connect.localstack.process;

import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** File operations that the servers share. */
public final class Folders {
  private Folders() {}

  public static Path create(Path folder) {
    return Unchecked.call(() -> Files.createDirectories(folder));
  }

  public static Path writeProperties(Path file, Map<String, String> settings) {
    Properties properties = new Properties();
    properties.putAll(settings);
    Unchecked.run(
        () -> {
          try (OutputStream out = Files.newOutputStream(file)) {
            properties.store(out, null);
          }
        });
    return file;
  }

  public static void unzip(Path archive, Path into) {
    Unchecked.run(
        () -> {
          try (ZipFile zip = new ZipFile(archive.toFile())) {
            for (ZipEntry entry : zip.stream().filter(e -> !e.isDirectory()).toList()) {
              Path file = into.resolve(entry.getName());
              Files.createDirectories(file.getParent());
              Files.copy(zip.getInputStream(entry), file);
            }
          }
        });
  }

  public static void delete(Path folder) {
    Unchecked.run(
        () -> {
          try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
              Files.delete(file);
            }
          }
        });
  }
}
