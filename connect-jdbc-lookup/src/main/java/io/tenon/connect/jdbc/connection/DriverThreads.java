package io.tenon.connect.jdbc.connection;

/** Makes the threads that call a driver. */
final class DriverThreads {
  private DriverThreads() {}

  /** In a transform, the calling thread's class loader may be another plugin's. */
  static Thread create(Runnable work, String name) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(true);
    thread.setContextClassLoader(DriverThreads.class.getClassLoader());
    return thread;
  }
}
