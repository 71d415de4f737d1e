"""The program that ends each stage. A page shows it without the framework's imports."""
