"""The Streamlit app that participants see."""
